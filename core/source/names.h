#pragma once

#include <string>

#include "core/source/tree.h"

namespace borescope::source {

// What a name, a member, a key or a string spells: `b` for `a.b`. Empty for anything else.
std::string_view word_of(Node node);
// The word of what a call calls.
std::string_view called_word(Node call);
// The object of a method's call.
Node receiver_of(Node call);
// That object, or else what is called: `lock` in `lock.acquire()`, `limit` in `limit(job)`.
Node target_of(Node call);
// `a` in `a.b.c`.
Node base_of(Node expression);
Node argument_of(Node call, std::size_t position);
std::vector<Node> parameters_of(Node function);
// The name that declares a function, or the variable that it is the first value of.
Node variable_of(Node function);
// The whole program, for a node outside any class.
Node class_around(Node node);
// The nearest statement that is just an expression. Null if there is none.
Node statement_around(Node node);

// The call that V8 means by a position, where a frame has called something.
Node call_at(Node position);
// The call in which `node` is what is called, directly or by `call` or `apply`.
Node call_of(Node node);
// Where V8 would place a call, and an editor the eye: at the method's name.
Node focus_of(Node node);

// The function, the class or the initial value that a name was declared with.
Node declared_value_of(Node name);
// The function that an expression is, or that its name was declared with.
Node function_named_by(Node expression);
// Whether `code` lies in a function that `call` is given, on the spot or by name.
bool is_given(Node call, Node code);

// What its author calls a function. Empty for one that has no name of its own, such as a callback.
std::string_view name_of_function(Node function);
// Of a class or a prototype, and not marked as private.
bool is_public_method(Node function);
// The code of a node on one line, shortened.
std::string quoted(Node node);

}  // namespace borescope::source
