load("//tools/build:c.bzl", "c_library")

c_library(
    name = "push",
    visibility = ["//tools/dunlin:__pkg__"],
)
