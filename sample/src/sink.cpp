#include "relay/sink.h"

namespace relay {

Status ConsoleSink::write(const Message &message) {
  std::printf("%s: %s\n", message.topic.c_str(), message.body.c_str());
  return Status();
}

FileSink::FileSink(const std::string &path, const char *codec_name)
    : path_(path), codec_(codec_find(codec_name)) {}

FileSink::~FileSink() { close(); }

Status FileSink::open() {
  if (!file_) file_ = std::fopen(path_.c_str(), "ab");
  return file_ ? Status() : Status("cannot open the file");
}

void FileSink::close() {
  if (file_) std::fclose(file_);
  file_ = nullptr;
  written_ = 0;
}

Status FileSink::write(const Message &message) {
  RELAY_TRY(open());
  char buffer[CODEC_MAX_OUTPUT];
  std::size_t size = codec_->encode(message.body.data(), message.body.size(), buffer);
  written_ += std::fwrite(buffer, 1, size, file_);
  return Status();
}

void FileSink::flush() {
  if (file_) std::fflush(file_);
}

Status RotatingSink::write(const Message &message) {
  if (written_ + message.size() > limit_) {
    close();
    std::rename(path_.c_str(), (path_ + ".old").c_str());
  }
  return FileSink::write(message);
}

Status TeeSink::write(const Message &message) {
  for (auto &sink : sinks_) {
    RELAY_TRY(sink->write(message));
  }
  return Status();
}

}  // namespace relay
