vim.bo.commentstring = "<!-- %s -->"
vim.b.undo_ftplugin = "setlocal commentstring< | call v:lua.vim.treesitter.stop()"

require("medrule").warn_if_missing()
require("medrule.parser").highlight(vim.api.nvim_get_current_buf())
