-- An init.lua that installs the plugin as the manual says, from the repository's last commit.
vim.pack.add({ { src = vim.env.URL, name = "medrule", version = vim.env.COMMIT } }, { confirm = false })
vim.opt.runtimepath:append(vim.pack.get({ "medrule" })[1].path .. "/editors/nvim")

-- Run after the start, on text from standard input.
vim.api.nvim_create_user_command("Expect", function()
  local passed, cause = pcall(function()
    vim.cmd.MedruleLint()
    local function has_finding()
      return #vim.diagnostic.get(0) == 1
    end
    assert(vim.wait(60000, has_finding), "the piped text has no finding")
    assert(vim.b.ts_highlight, "the piped text is not highlighted")
    vim.cmd.help("medrule-keys")
  end)
  print(passed and "" or cause)
  vim.cmd(passed and "qall!" or "cquit")
end, {})
