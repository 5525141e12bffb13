#pragma once

#include <v8.h>

#include <string>
#include <string_view>

namespace borescope::probe {

// Empty for anything but a string, because converting other values would run the program's code.
inline std::string text_of(v8::Isolate* isolate, v8::Local<v8::Value> value) {
  if (value.IsEmpty() || !value->IsString()) return {};
  const v8::String::Utf8Value text(isolate, value);
  return {*text, static_cast<std::size_t>(text.length())};
}

inline v8::Local<v8::String> v8_string(v8::Isolate* isolate, std::string_view text) {
  return v8::String::NewFromUtf8(isolate, text.data(), v8::NewStringType::kNormal,
                                 static_cast<int>(text.size()))
      .FromMaybe(v8::String::Empty(isolate));
}

}  // namespace borescope::probe
