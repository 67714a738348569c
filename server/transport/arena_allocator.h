// Puts a call's request and reply in one arena, so that a small call makes one allocation for them
// instead of one for each message and map entry.
#pragma once

#include <google/protobuf/arena.h>
#include <grpcpp/support/message_allocator.h>

#include <array>

namespace htn::server {

template <typename Request, typename Reply>
class ArenaAllocator final : public grpc::MessageAllocator<Request, Reply> {
 public:
  grpc::MessageHolder<Request, Reply>* AllocateMessages() override { return new Holder; }

 private:
  class Holder final : public grpc::MessageHolder<Request, Reply> {
   public:
    Holder() : arena_(block_.data(), block_.size()) {
      this->set_request(Request::default_instance().New(&arena_));
      this->set_response(Reply::default_instance().New(&arena_));
    }

    void Release() override { delete this; }

   private:
    alignas(8) std::array<char, 8192> block_;
    google::protobuf::Arena arena_;
  };
};

}  // namespace htn::server
