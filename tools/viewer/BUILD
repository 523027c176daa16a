exports_files(["package-lock.json"])
