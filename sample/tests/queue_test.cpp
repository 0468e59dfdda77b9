#include "relay/queue.h"

#include <cassert>

static void urgent_messages_overtake() {
  relay::Queue queue(2);
  relay::Message alarm;
  alarm.topic = "alarm";
  alarm.priority = relay::Priority::Urgent;
  queue.push("chat", "hello");
  queue.push(alarm);
  assert(queue.pop().topic == "alarm");
}

static void a_full_queue_refuses() {
  relay::Queue queue(0);
  assert(!queue.push("chat", "hello").ok());
  assert(queue.dropped() == 1);
}

int main() {
  urgent_messages_overtake();
  a_full_queue_refuses();
}
