local medrule = require("medrule")

local M = {}

local function check_program()
  local program = medrule.program()
  if not program then
    vim.health.info("The server is started by a function in your configuration")
  elseif vim.fn.executable(program) == 0 then
    vim.health.error(("`%s` was not found"):format(program), medrule.INSTALL)
  else
    local run = vim.system({ program, "--version" }, { text = true }):wait()
    if run.code == 0 then
      vim.health.ok(("%s at %s"):format(vim.trim(run.stdout), vim.fn.exepath(program)))
    else
      vim.health.error(("`%s --version` failed: %s"):format(program, run.stderr), medrule.INSTALL)
    end
  end
end

local function check_parser()
  local loaded, cause = require("medrule.parser").load()
  if loaded then
    vim.health.ok("The tree-sitter parser is loaded")
  else
    vim.health.warn("Notes are linted but not highlighted: " .. cause)
  end
end

local function check_model()
  local model = medrule.model
  if not model then
    vim.health.info("Open a note to see the state of the model")
  elseif model.state == "missing" or model.state == "failed" then
    vim.health.warn(model.message, "Linting and drug names work without a model.")
  else
    vim.health[model.state == "ready" and "ok" or "info"](model.message)
  end
  if not vim.lsp.inline_completion then
    vim.health.info("Ghost text needs Neovim 0.12; the model's text comes in the completion menu")
  end
end

function M.check()
  vim.health.start("medrule")
  check_program()
  check_parser()
  check_model()
end

return M
