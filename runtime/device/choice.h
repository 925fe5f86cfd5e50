/* Which of the devices that are there a user's choice means. */
#ifndef SCREE_DEVICE_CHOICE_H
#define SCREE_DEVICE_CHOICE_H

#include "device/device.h"

/* The best GPU, else the best CPU, else the best of the rest. 0 where there is no device. */
size_t default_device(const struct device_info *devices, size_t count);

/* An empty `choice` means the default. Of several that match, the best is taken. */
bool choose_device(size_t *index, const struct device_info *devices, size_t count,
                   const char *choice, struct error *error);

/* The devices that may share a job are the best that matches, and then the other matches of its
 * kind with at least half its power. Gives how many there are; *index comes in as the best, and
 * goes out as the one whose `turn` it is, going round. */
size_t take_turn(size_t *index, const struct device_info *devices, size_t count, const char *choice,
                 size_t turn);

/* The user's choice, or else $SCREE_DEVICE, or else "". */
const char *resolve_choice(const char *choice);

/* Whether `word` is in the device's name, its vendor's or its platform's, in either case. */
bool device_is_called(const struct device_info *device, const char *word);

#endif
