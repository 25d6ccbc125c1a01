/* A profiler that watches the timed part of a sample, and none of its warm-up or checks. */
#ifndef AGENT_OBSERVER_H
#define AGENT_OBSERVER_H

/*
 * Runs the shell script in the option `observer`, if there is one, with three arguments: this
 * process's id, a file to write a line to once it is watching, and a file from which a read returns
 * when it is to stop. Each returns when the script has done its part.
 */
void observer_start(void);
void observer_stop(void);

#endif
