// A QEMU plugin that prints how many instructions a single-threaded guest ran. Debian ships no header for
// plugins, so this declares the little that it uses of QEMU 7.2's interface.
#include <cstdint>
#include <cstdio>

using Plugin = std::uint64_t;
struct TranslatedBlock;

extern "C" {
int qemu_plugin_version = 1;

void qemu_plugin_register_vcpu_tb_trans_cb(Plugin, void (*)(Plugin, TranslatedBlock*));
void qemu_plugin_register_vcpu_tb_exec_inline(TranslatedBlock*, int operation, void* target,
                                              std::uint64_t amount);
void qemu_plugin_register_atexit_cb(Plugin, void (*)(Plugin, void*), void*);
std::size_t qemu_plugin_tb_n_insns(const TranslatedBlock*);

int qemu_plugin_install(Plugin plugin, const void* /*info*/, int /*argc*/, char** /*argv*/) {
  static std::uint64_t executed = 0;
  qemu_plugin_register_vcpu_tb_trans_cb(plugin, [](Plugin, TranslatedBlock* block) {
    constexpr int add = 0;
    qemu_plugin_register_vcpu_tb_exec_inline(block, add, &executed, qemu_plugin_tb_n_insns(block));
  });
  qemu_plugin_register_atexit_cb(
      plugin, [](Plugin, void*) { std::fprintf(stderr, "%ju\n", std::uintmax_t{executed}); }, nullptr);
  return 0;
}
}
