#pragma once

#include <v8-profiler.h>

#include "core/heap/graph.h"
#include "probes/v8/strings.h"

namespace borescope::probe {

// A snapshot that V8 still holds.
class SnapshotGraph final : public heap::Graph {
 public:
  SnapshotGraph(v8::Isolate* isolate, const v8::HeapSnapshot& snapshot)
      : isolate_(isolate), snapshot_(snapshot) {}

  int node_count() const override { return snapshot_.GetNodesCount(); }
  const heap::Node* node(int index) const override { return ours(snapshot_.GetNode(index)); }
  std::uint32_t id(const heap::Node* node) const override { return v8s(node)->GetId(); }
  heap::NodeKind kind(const heap::Node* node) const override {
    return static_cast<heap::NodeKind>(v8s(node)->GetType());
  }
  std::string name(const heap::Node* node) const override {
    const v8::HandleScope handles(isolate_);
    return text_of(isolate_, v8s(node)->GetName());
  }

  int edge_count(const heap::Node* node) const override { return v8s(node)->GetChildrenCount(); }
  const heap::Edge* edge(const heap::Node* node, int index) const override {
    return reinterpret_cast<const heap::Edge*>(v8s(node)->GetChild(index));
  }
  heap::EdgeKind kind(const heap::Edge* edge) const override {
    return static_cast<heap::EdgeKind>(v8s(edge)->GetType());
  }
  std::string name(const heap::Edge* edge) const override {
    const v8::HandleScope handles(isolate_);
    const v8::Local<v8::Value> name = v8s(edge)->GetName();
    if (!name->IsNumber()) return text_of(isolate_, name);
    return std::to_string(static_cast<std::uint64_t>(name.As<v8::Number>()->Value()));
  }
  const heap::Node* from(const heap::Edge* edge) const override {
    return ours(v8s(edge)->GetFromNode());
  }
  const heap::Node* to(const heap::Edge* edge) const override {
    return ours(v8s(edge)->GetToNode());
  }

 private:
  static const heap::Node* ours(const v8::HeapGraphNode* node) {
    return reinterpret_cast<const heap::Node*>(node);
  }
  static const v8::HeapGraphNode* v8s(const heap::Node* node) {
    return reinterpret_cast<const v8::HeapGraphNode*>(node);
  }
  static const v8::HeapGraphEdge* v8s(const heap::Edge* edge) {
    return reinterpret_cast<const v8::HeapGraphEdge*>(edge);
  }

  v8::Isolate* isolate_;
  const v8::HeapSnapshot& snapshot_;
};

}  // namespace borescope::probe
