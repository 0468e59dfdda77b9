#include "relay/broker.h"

namespace relay {
namespace {

constexpr int kMaxAttempts = 3;

/// Whether the topic fits a pattern in which `*` stands for any text.
bool matches(const char *pattern, const char *topic) {
  if (*pattern == '*') {
    return matches(pattern + 1, topic) || (*topic && matches(pattern, topic + 1));
  }
  return *pattern == *topic && (!*topic || matches(pattern + 1, topic + 1));
}

bool is_wildcard(const std::string &pattern) { return pattern == "*"; }

}  // namespace

void Broker::subscribe(const std::string &pattern, std::unique_ptr<Sink> sink) {
  routes_.push_back(Route{pattern, std::move(sink)});
}

Status Broker::publish(Message message) {
  message.stamp = now();
  if (message.priority == Priority::Urgent) {
    return deliver(message);
  }
  return queue_.push(message);
}

int Broker::run() {
  MessageList pending;
  queue_.drain(pending);
  delivered_ = 0;
  for (Message &message : pending) {
    Status status = deliver(message);
    if (status.ok()) {
      delivered_++;
    } else if (++message.attempts < kMaxAttempts) {
      // TODO: wait a little longer before each new attempt.
      queue_.push(message);
    }
  }
  for (const Route &route : routes_) {
    route.sink->flush();
  }
  return delivered_;
}

Status Broker::deliver(const Message &message) {
  for (const auto &route : routes_) {
    if (matches(route.pattern.c_str(), message.topic.c_str())) {
      RELAY_TRY(route.sink->write(message));
    }
  }
  return Status();
}

}  // namespace relay
