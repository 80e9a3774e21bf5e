local h = dofile(vim.fs.dirname(arg[0]) .. "/harness.lua")

h.open("a.note", { "Takes warfarin 5 mg daily.", "💊 Start fluconazole 200 mg daily." })
local finding = h.wait_for_findings(1)[1]
h.equal(finding.severity, vim.diagnostic.severity.WARN)
h.equal(vim.fn.getline(finding.lnum + 1):sub(finding.col + 1, finding.end_col), "fluconazole")
h.contains(finding.message, "warfarin")

h.go_to(finding)
h.apply_action("Add a warning")
h.wait_for_findings(0)
h.contains(vim.fn.getline(3), "Interaction warning:")
