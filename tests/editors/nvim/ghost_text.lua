local h = dofile(vim.fs.dirname(arg[0]) .. "/harness.lua")

vim.lsp.config("medrule", { init_options = { model = "135M", device = "cpu" } })
h.open("a.note", { "Medications:", "- lisinopril 10 mg daily", "", "Plan:" })
h.wait("the model", function()
  local model = require("medrule").model
  return model and model.state ~= "loading"
end)
h.contains(require("medrule").model.message, "SmolLM2-135M")

local function ghost_text()
  local namespace = vim.api.nvim_get_namespaces()["nvim.lsp.inline_completion"]
  local mark = vim.api.nvim_buf_get_extmarks(0, namespace, 0, -1, { details = true })[1]
  return mark and mark[4].virt_text[1][1]
end

local shown
vim.keymap.set("i", "<F3>", function()
  h.wait("the ghost text", ghost_text)
  shown = ghost_text()
end)
vim.api.nvim_buf_set_lines(0, -1, -1, true, { "- Continue" })
h.type("GA<F3><Tab><F2><Esc>", function()
  h.wait("the text to be accepted", function()
    return vim.fn.getline(5) == "- Continue" .. shown
  end)
end)
assert(shown:find("%a"), "the ghost text has no word")
