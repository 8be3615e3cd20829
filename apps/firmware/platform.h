/* What main.c needs of a board. */
#ifndef SNUG_PLATFORM_H
#define SNUG_PLATFORM_H

#include <stdint.h>

void board_print(const char* text);

/* A clock that may wrap around, and its rate. */
uint32_t board_ticks(void);
extern const uint32_t board_ticks_per_millisecond;

/* Fills `bytes` with a picture's pixels, a camera's frame or a line of text, and returns how many there were.
 */
int board_read_input(uint8_t* bytes, int room);

/* For a model of sound or sensors: the next bytes of its samples. Returns how many, and 0 at their end. */
int board_read_samples(void* bytes, int room);

#endif
