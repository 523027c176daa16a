load("//tools/build:c.bzl", "c_library")

c_library(
    name = "serve",
    visibility = ["//tools/dunlin:__pkg__"],
)
