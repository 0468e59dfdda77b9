#include "relay/queue.h"

namespace relay {

Queue::Queue(std::size_t capacity) : capacity_(capacity) {}

Status Queue::push(const Message &message) {
  if (size() >= capacity_) {
    dropped_ += 1;
    return Status("the queue is full");
  }
  auto place = pending.begin();
  while (place != pending.end() && place->priority >= message.priority) {
    ++place;
  }
  pending.insert(place, message);
  return Status();
}

Status Queue::push(const std::string &topic, const std::string &body) {
  Message message;
  message.topic = topic;
  message.body = body;
  return push(message);
}

Message Queue::pop() {
  Message message = pending.front();
  pending.pop_front();
  return message;
}

// The parameter hides the member of the same name.
void Queue::drain(MessageList &pending) {
  pending.clear();
  while (!empty()) {
    pending.push_back(pop());
  }
}

}  // namespace relay
