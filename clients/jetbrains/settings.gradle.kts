rootProject.name = "subagentd"
