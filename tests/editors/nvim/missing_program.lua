local h = dofile(vim.fs.dirname(arg[0]) .. "/harness.lua")

local said = ""
vim.notify = function(message)
  said = said .. message
end
vim.lsp.config("medrule", { cmd = { "no-such-medrule", "server" } })
h.open("a.note", h.WARNING)
h.contains(said, "`no-such-medrule` was not found")
h.contains(said, "cargo install")
