exports_files(["dunlin.json"])
