#include "tests/jvm/harness/json.h"

#include <jansson.h>

#include <stdexcept>

Json::Json(const std::string &document)
    : Json(json_loadb(document.data(), document.size(), JSON_ALLOW_NUL, nullptr),
           "JSON in " + document.substr(0, 1000)) {}

Json::Json(json_t *value, const std::string &wanted) : value_(value, json_decref) {
  if (value == nullptr) throw std::runtime_error("found no " + wanted);
}

Json Json::operator[](const std::string &key) const {
  return {json_incref(json_object_get(value_.get(), key.c_str())), "JSON key " + key};
}

Json Json::operator[](int index) const {
  return {json_incref(json_array_get(value_.get(), index)), "element " + std::to_string(index)};
}

bool Json::is_null() const {
  return json_is_null(value_.get());
}

int Json::size() const {
  return static_cast<int>(json_array_size(value_.get()));
}

std::string Json::text() const {
  if (!json_is_string(value_.get())) throw std::runtime_error("not a JSON string");
  return {json_string_value(value_.get()), json_string_length(value_.get())};
}

double Json::number() const {
  if (!json_is_number(value_.get())) throw std::runtime_error("not a JSON number");
  return json_number_value(value_.get());
}
