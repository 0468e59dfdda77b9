// Messages that wait for delivery.
#pragma once

#include <deque>

#include "relay/message.h"

namespace relay {

using MessageList = std::deque<Message>;

/// A bounded queue in which urgent messages overtake the rest.
class RELAY_API Queue {
 public:
  explicit Queue(std::size_t capacity);

  /// Add a message. Fails when the queue is full.
  Status push(const Message &message);
  Status push(const std::string &topic, const std::string &body);

  /// Take the oldest of the most urgent messages.
  Message pop();

  /// Move everything that waits into the given list.
  void drain(MessageList &pending);

  std::size_t size() const { return pending.size(); }
  bool empty() const { return pending.empty(); }
  std::size_t dropped() const { return dropped_; }

 private:
  MessageList pending;
  std::size_t capacity_;
  std::size_t dropped_ = 0;
};

}  // namespace relay
