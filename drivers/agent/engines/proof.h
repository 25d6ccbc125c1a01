/* A count that shows whether somebody else's engine worked: the option `interrupt` or `counter`. */
#ifndef AGENT_PROOF_H
#define AGENT_PROOF_H

/* Records `proof_at_rest`: how far the count moves while the engine is given nothing. */
void proof_record_at_rest(void);
void proof_start(void);
/* Records `proof_count`: how far it has moved since proof_start(). */
void proof_record(void);

#endif
