# The globals that Neovim adds to Lua, for selene.
globals:
  vim:
    any: true
