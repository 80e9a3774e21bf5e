local medrule = require("medrule")

---@type vim.lsp.Config
return {
  cmd = { "medrule", "server" },
  filetypes = { "clinicalnote", "markdown", "text", "jsonl" },
  get_language_id = function(_, filetype)
    return filetype == "clinicalnote" and "clinical-note" or filetype
  end,
  root_dir = function(buffer, start)
    -- Neovim cannot show diagnostics in a buffer with no name. :MedruleLint gives it one.
    if vim.api.nvim_buf_get_name(buffer) ~= "" then
      start(vim.fn.getcwd())
    end
  end,
  -- The server finds each file's settings itself, and one copy of the model is enough.
  reuse_client = function(client, config)
    return client.name == config.name and not client:is_stopped()
  end,
  init_options = { asksForReason = true, showsStatus = true },
  commands = { ["medrule.suppress"] = medrule.suppress },
  handlers = {
    ["medrule/status"] = function(_, status)
      medrule.model = status
    end,
  },
}
