/* Start-up and the board's functions for QEMU's MPS2 boards, through semihosting. Under `-icount shift=0` an
 * instruction takes a nanosecond, so a printed millisecond is a million instructions. */
#include "platform.h"

extern uint32_t data_image[], data_start[], data_end[], bss_end[], stack_top[]; /* from the linker script */
int main(void);

#define REGISTER(address) (*(volatile uint32_t*)(address))
#ifdef __ARM_ARCH_8M_MAIN__ /* the Cortex-M33 starts in its secure state, and its board has a slower clock \
                             */
#define TIMER 0x50000000
#define TIMER_KILOHERTZ 20000
#else
#define TIMER 0x40000000
#define TIMER_KILOHERTZ 25000
#endif
#define TIMER_CONTROL REGISTER(TIMER)
#define TIMER_VALUE REGISTER(TIMER + 4)
#define TIMER_RELOAD REGISTER(TIMER + 8)
#define CONFIGURATION REGISTER(0xE000ED14)
#define COPROCESSOR_ACCESS REGISTER(0xE000ED88)

enum { SYS_OPEN = 1, SYS_WRITE0 = 4, SYS_READ = 6, SYS_EXIT_EXTENDED = 0x20, APPLICATION_EXIT = 0x20026 };

static int call_host(int operation, const void* arguments) {
  register int r0 __asm__("r0") = operation;
  register const void* r1 __asm__("r1") = arguments;
  __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
  return r0;
}

static void stop(int status) {
  const int arguments[] = {APPLICATION_EXIT, status};
  for (;;) call_host(SYS_EXIT_EXTENDED, arguments);
}

void board_print(const char* text) { call_host(SYS_WRITE0, text); }

const uint32_t board_ticks_per_millisecond = TIMER_KILOHERTZ;
uint32_t board_ticks(void) { return ~TIMER_VALUE; /* it counts down */ }

static inline int open_input(void) {
  static const char name[] = "input.bin";
  const uintptr_t to_open[] = {(uintptr_t)name, 1 /* "rb" */, sizeof name - 1};
  return call_host(SYS_OPEN, to_open);
}

static inline int read_from(int file, void* bytes, int room) {
  const uintptr_t to_read[] = {(uintptr_t)file, (uintptr_t)bytes, (uintptr_t)room};
  return file < 0 ? 0 : room - call_host(SYS_READ, to_read);
}

int board_read_input(uint8_t* bytes, int room) { return read_from(open_input(), bytes, room); }

int board_read_samples(void* bytes, int room) {
  static int file; /* an open one is not 0 */
  if (file == 0) file = open_input();
  return read_from(file, bytes, room);
}

/* The linker script gives the stack just the room that snug counts for it, at the start of the RAM. So a
 * stack that outgrew it would fault. */
static void fault(void) { stop(3); }

void reset(void) {
#ifdef __ARM_ARCH_6M__
  CONFIGURATION |= 8; /* a Cortex-M3 stands in for the M0+, and must fault as that does on unaligned words */
#else
  COPROCESSOR_ACCESS |= 0xFu << 20; /* turns the FPU on */
#endif
  __asm__ volatile("dsb\n isb" ::: "memory");
  const uint32_t* from = data_image;
  for (volatile uint32_t* to = data_start; to < bss_end; ++to) *to = to < data_end ? *from++ : 0;
  TIMER_RELOAD = TIMER_VALUE = ~0u;
  TIMER_CONTROL = 1;
  stop(main());
}

__attribute__((section(".vectors"), used)) static const struct {
  uint32_t* stack;
  void (*handlers[3])(void);
} vectors = {stack_top, {reset, fault, fault}};
