local h = dofile(vim.fs.dirname(arg[0]) .. "/harness.lua")

h.open("a.note", h.WARNING)
local finding = h.wait_for_findings(1)[1]

h.equal(vim.bo.filetype, "clinicalnote")
vim.treesitter.get_parser():parse()
h.equal(vim.treesitter.get_captures_at_pos(0, 0, 0)[1].capture, "markup.heading")

h.wait("an inlay hint", function()
  local first = vim.lsp.inlay_hint.get({ bufnr = 0 })[1]
  return first and first.inlay_hint.label == "warfarin"
end)
h.wait("a semantic token", function()
  local token = (vim.lsp.semantic_tokens.get_at_pos(0, 1, 3) or {})[1]
  return token and token.type == "drug"
end)

h.go_to(finding)
vim.lsp.buf.hover()
h.wait("the hover", function()
  return vim.b.lsp_floating_preview ~= nil
end)
h.contains(h.text(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview)), "inhibitor of CYP")
vim.api.nvim_win_close(vim.b.lsp_floating_preview, true)

vim.ui.input = function(_, answer)
  answer("INR checked twice a week")
end
h.apply_action("Suppress")
h.wait_for_findings(0)
h.contains(h.text(), "<!-- medrule: ignore fluconazole + warfarin: INR checked twice a week -->")

-- The menu's first item is taken.
h.type("Go- Start metfor<C-x><C-o><F2><C-y><Esc>", function()
  h.wait("the completion menu", function()
    return vim.fn.getline("."):find("metformin") ~= nil
  end)
end)

vim.cmd("new | setlocal buftype=nofile")
vim.api.nvim_paste("User: I take simvastatin.\nAssistant: Start clarithromycin 500 mg twice daily.", false, -1)
vim.cmd.MedruleLint()
h.equal(h.wait_for_findings(1)[1].severity, vim.diagnostic.severity.ERROR)
h.equal(#vim.lsp.get_clients({ name = "medrule" }), 1)

h.wait("the search for a model", function()
  return (require("medrule").model or {}).state == "missing"
end)
vim.cmd.checkhealth("medrule")
h.wait("the health report", function()
  return h.text():find("parser is loaded") ~= nil
end)
h.contains(h.text(), "OK medrule ")
h.contains(h.text(), "medrule model pull")

vim.cmd.help(":MedruleLint")
h.contains(vim.fn.getline("."), "*:MedruleLint*")
