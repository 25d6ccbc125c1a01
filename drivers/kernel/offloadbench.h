/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OFFLOADBENCH_H
#define OFFLOADBENCH_H

#include <crypto/aes.h>
#include <linux/completion.h>
#include <linux/device.h>
#include <linux/dma-mapping.h>
#include <linux/io.h>
#include <linux/mutex.h>
#include <linux/scatterlist.h>

#include "compat.h"
#include "shell_registers.h"

#define OB_NAME "offloadbench"
/* Above any CPU's instructions: cryptodev and ESP cannot choose a driver. */
#define OB_PRIORITY 1000
#define OB_FLAGS                                          \
	(CRYPTO_ALG_ASYNC | CRYPTO_ALG_KERN_DRIVER_ONLY | \
	 CRYPTO_ALG_NEED_FALLBACK)
#define OB_BOUNCE_BYTES SZ_16K
/* ESP drops a packet that finds the queue full. */
#define OB_QUEUE_LENGTH 512
#define OB_MAX_KEY_SLOTS 16

enum ob_event {
	OB_FALLBACK_SHORT,
	OB_FALLBACK_KEY_SIZE,
	OB_FALLBACK_DIRECTION,
	OB_MAPPED_BYTES,
	OB_BOUNCED_BYTES,
	OB_INTERRUPTS,
	OB_FAILURES,
	OB_BATCHES,
	OB_BATCHED_REQUESTS,
	OB_EVENTS
};

/* A place in a scatterlist. */
struct ob_cursor {
	struct scatterlist *sg;
	unsigned int offset;
};

/* One request to the hardware: a part of the Crypto API's. */
struct ob_piece {
	u8 *bounce;
	dma_addr_t in, out;
	unsigned int length;
	bool has_output, in_place, secret;
	/* Where bounced output goes. Its sg is NULL if there is none. */
	struct ob_cursor copy_to;
};

/* The two rings, and behind them the texts of one batch. */
struct ob_rings {
	u8 *memory;
	dma_addr_t address;
	/* Descriptors since the last halt, and before this batch. */
	unsigned int written, rung;
	unsigned int text_bytes, next_key_slot;
	bool is_set_up, has_keys;
};

struct ob_device {
	struct device *dev;
	void __iomem *registers;
	struct crypto_engine *engine;
	u32 engines[SHELL_ENGINES_WORDS];
	bool wide_addresses, polling, coherent;
	struct completion event;
	atomic64_t events[OB_EVENTS];

	/* Protects the hardware, and all that follows. */
	struct mutex lock;
	struct ob_piece pieces[SHELL_QUEUE_DEPTH];
	unsigned int oldest, in_flight, slot;
	/* The running request's first failure. Later steps then do nothing. */
	int error;
	u64 loaded_key;
	u16 loaded_command;
	/* Its memory is NULL where the design has none. */
	struct ob_rings rings;
	/* The serial of the key that the rings have put in each slot. */
	u64 slot_keys[OB_MAX_KEY_SLOTS];
};

static inline u32 ob_read(struct ob_device *ob, u32 offset)
{
	return readl(ob->registers + offset);
}

static inline void ob_write(struct ob_device *ob, u32 offset, u32 value)
{
	writel(value, ob->registers + offset);
}

/*
 * A design on the coherent port leaves its output in the CPU's caches, where
 * the usual invalidation would destroy it.
 */
static inline unsigned long ob_dma_attributes(const struct ob_device *ob)
{
	return ob->coherent ? DMA_ATTR_SKIP_CPU_SYNC : 0;
}

/* device.c. The algorithms are global, so there is one device at most. */
extern struct ob_device *ob_the_device;
int ob_probe(struct device *dev, void __iomem *registers, phys_addr_t address,
	     int irq);
void ob_remove(struct device *dev);
/* The slot of the first such engine with all these features, or -ENODEV. */
int ob_find_engine(struct ob_device *ob, u8 id, u32 features);
bool ob_falls_back(unsigned int length, bool has_key_size, bool has_direction);

/* queue.c. A request is ob_begin(), some steps, and ob_end(). */
int ob_restart(struct ob_device *ob, bool patient);
void ob_begin(struct ob_device *ob, unsigned int slot);
void ob_put(struct ob_device *ob, u32 offset, const void *bytes, size_t length);
void ob_get(struct ob_device *ob, u32 offset, void *bytes, size_t length);
void ob_send(struct ob_device *ob, u16 command, const void *bytes,
	     unsigned int length);
void ob_stream(struct ob_device *ob, u16 command, struct scatterlist *src,
	       struct scatterlist *dst, unsigned int skip, unsigned int length);
int ob_end(struct ob_device *ob);
/* Rings the doorbell, and waits until the rings are empty. */
void ob_drain_rings(struct ob_device *ob);

/* rings.c. A batch is ob_begin(), some descriptors, ob_run_batch(), ob_end().
 */
struct ob_descriptor {
	/* Its body, all zeros, and the room for its text, which is done in
	 * place. */
	u8 *body, *text;
	const u8 *completion;
};

int ob_rings_prepare(struct ob_device *ob);
bool ob_batch_has_room(const struct ob_device *ob, unsigned int descriptors,
		       unsigned int text_bytes);
struct ob_descriptor ob_add_descriptor(struct ob_device *ob,
				       unsigned int text_bytes);
void ob_run_batch(struct ob_device *ob);

/* aes.c */
struct ob_aes_key {
	u8 bytes[AES_MAX_KEY_SIZE];
	unsigned int length;
	/* Tells this key from every other, so that it is loaded only once. */
	u64 serial;
	u16 command;
	u32 feature;
};

int ob_aes_set_key(struct ob_aes_key *key, const u8 *bytes,
		   unsigned int length);
/* The slot for this work, or a negative number if it falls back. */
int ob_aes_choose(const struct ob_aes_key *key, u32 needs, unsigned int length);
unsigned int ob_aes_key_slots(const struct ob_device *ob, unsigned int slot);
void ob_aes_load_key(struct ob_device *ob, const struct ob_aes_key *key,
		     u16 command);

/* Each registers what the design has. Unregistering is safe after a failure. */
int ob_aes_register(struct ob_device *ob);
void ob_aes_unregister(struct ob_device *ob);
int ob_gcm_register(struct ob_device *ob);
void ob_gcm_unregister(void);
int ob_hash_register(struct ob_device *ob);
void ob_hash_unregister(void);

/* uio.c */
int ob_uio_register(struct ob_device *ob, phys_addr_t registers, int irq);

/* counters.c */
extern const struct attribute_group *ob_groups[];

#endif
