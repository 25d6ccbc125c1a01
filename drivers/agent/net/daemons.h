/*
 * The programs of one end of a tunnel. They live in a folder, where NAME.log is what one has said,
 * and a lock on NAME.lock is held for as long as it runs. A lock names its holder, so no process
 * is ever signalled on the word of a stale file.
 */
#ifndef AGENT_DAEMONS_H
#define AGENT_DAEMONS_H

/* Makes the option `folder` the working one. */
void enter_folder(void);

#endif
