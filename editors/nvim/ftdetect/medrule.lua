vim.filetype.add({ extension = { note = "clinicalnote" } })
