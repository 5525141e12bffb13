#pragma once

// The words that several rules share.

#include "core/diagnose/state.h"

namespace borescope::diagnose {

// `what`, at the most telling frame of `stack`.
Clue clue_at(std::string what, const Stack& stack, double time);

std::string spelled_duration(double microseconds);
// "once", "twice" or "3 times".
std::string spelled_times(std::uint64_t count);
// "a Socket" or "an Interface".
std::string with_article(const std::string& noun);
// "TypeError" with its article, or "a value".
std::string error_name(const Note& note);
// Such as "PassThrough" or "connection to 127.0.0.1:5432".
std::string noun_for(const Object& object);

}  // namespace borescope::diagnose
