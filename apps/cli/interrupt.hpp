// Ctrl-C, and its like from a closing terminal or pipe, or a service manager.
#pragma once

namespace snug {

constexpr int interrupted_status = 130;

/// From now on such a signal only makes `interrupted` true, which leaves time to save. The process ends by
/// itself 1.5 seconds later, or at a second signal.
void delay_interrupts();
bool interrupted();
/// Lifts that deadline, for a save that has begun.
void wait_for_saving();

}  // namespace snug
