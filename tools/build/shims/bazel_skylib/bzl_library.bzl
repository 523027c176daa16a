"""A bzl_library that defines nothing."""

def bzl_library(**_kwargs):
    pass
