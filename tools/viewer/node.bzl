"""Where tools/dev puts Node.js and the viewer's modules."""

load("@jdks//:paths.bzl", "CACHE")

NODE = CACHE + "/viewer/node"
NODE_MODULES = CACHE + "/viewer/node_modules"

# The `env` of a test that runs them.
NODE_ENV = {
    "DUNLIN_CHROMIUM": "/usr/bin/chromium",
    "DUNLIN_NODE": NODE,
    "DUNLIN_NODE_MODULES": NODE_MODULES,
}
