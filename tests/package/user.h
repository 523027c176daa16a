// Dunlin as its users meet it: outside the checkout, without root and without Bazel.
#ifndef DUNLIN_TESTS_PACKAGE_USER_H
#define DUNLIN_TESTS_PACKAGE_USER_H

#include "tests/jvm/harness/jvm.h"

// A variable that tools/dev sets. Throws when it is missing.
std::string setting(const char *name);

// A new folder that every user may write to. It is removed when the tests end.
std::string public_folder();
std::string jdk_home();
// Copies that every user may read.
std::string public_jdk();
std::string public_programs();

// The one file that `tools/dev package` made with this ending.
std::string package_file(const std::string &ending);
// Unpacks the tarball, moves it to a path with a space and returns that path.
std::string unpacked_tarball();

// With an empty PATH, and as `nobody` when the tests run as root.
Command as_user(const Strings &arguments);

// Expects `dunlin run` and `dunlin report` to find a Java program's hot method for that user.
void expect_main_job(const std::string &dunlin);

#endif
