--- Loads the plugin as the manual says, with the program that $MEDRULE names on the PATH, in an empty folder.
local M = {}

M.repository = vim.fs.normalize(vim.fs.abspath(debug.getinfo(1, "S").source:sub(2)) .. "/../../../..")
M.WARNING = { "Medications:", "- Coumadin 5 mg daily", "", "Plan:", "- Start fluconazole 200 mg daily." }

vim.env.PATH = vim.fs.dirname(assert(vim.env.MEDRULE, "set MEDRULE to the program")) .. ":" .. vim.env.PATH
vim.opt.runtimepath:append(M.repository .. "/editors/nvim")
vim.cmd.runtime("plugin/medrule.lua")
vim.fn.chdir(vim.fs.dirname(vim.fn.tempname()))

function M.wait(what, condition)
  assert(vim.wait(120000, condition, 20), "gave up waiting for " .. what)
end

function M.wait_for_findings(count)
  M.wait(count .. " findings", function()
    return #vim.diagnostic.get(0) == count
  end)
  return vim.diagnostic.get(0)
end

function M.open(name, lines)
  vim.fn.writefile(lines, name)
  vim.cmd.edit(name)
end

function M.text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, true), "\n")
end

function M.equal(found, expected)
  assert(found == expected, ("found %s, not %s"):format(found, expected))
end

function M.contains(text, part)
  assert(text:find(part, 1, true), ("%q is not in %q"):format(part, text))
end

function M.go_to(finding)
  vim.api.nvim_win_set_cursor(0, { finding.lnum + 1, finding.col })
end

function M.apply_action(title)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return vim.startswith(action.title, title)
    end,
  })
end

--- Types keys, where <F2> stays in insert mode until `pause` returns.
function M.type(keys, pause)
  local outcome = { false, "the pause was not reached" }
  vim.keymap.set("i", "<F2>", function()
    outcome = { pcall(pause) }
  end)
  vim.api.nvim_feedkeys(vim.keycode(keys), "tx", false)
  assert(outcome[1], outcome[2])
end

return M
