/* The conditions under which a sample is taken. */
#ifndef AGENT_CONDITIONS_H
#define AGENT_CONDITIONS_H

/* Keeps this thread, and any that it starts, on the fastest CPU that it may use. */
void pin_to_one_cpu(void);
/* Records `cpu_khz` and `millidegrees`, where the machine tells them. */
void record_conditions(void);

#endif
