# The targets live in agent/, lockfree/, tools/, tests/ and bench/.
