// SPDX-License-Identifier: GPL-2.0
/* Brings a design up, on any bus, and offers the algorithms that it has. */
#include <linux/interrupt.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "offloadbench.h"

static bool polling;
module_param(polling, bool, 0444);
MODULE_PARM_DESC(polling, "Poll the hardware, and leave its interrupt off");

static bool cipher_only;
module_param(cipher_only, bool, 0444);
MODULE_PARM_DESC(cipher_only, "Leave digests, HMAC and GHASH to the CPU");

static unsigned int threshold;
module_param(threshold, uint, 0644);
MODULE_PARM_DESC(threshold, "Requests of fewer bytes go to software");

static bool uio;
module_param(uio, bool, 0444);
MODULE_PARM_DESC(uio, "Offer no algorithm, and hand the device to user space");

struct ob_device *ob_the_device;

/* The one place that sends a request to software. */
bool ob_falls_back(unsigned int length, bool has_key_size, bool has_direction)
{
	enum ob_event reason;

	if (!has_key_size)
		reason = OB_FALLBACK_KEY_SIZE;
	else if (!has_direction)
		reason = OB_FALLBACK_DIRECTION;
	else if (length < READ_ONCE(threshold))
		reason = OB_FALLBACK_SHORT;
	else
		return false;
	atomic64_inc(&ob_the_device->events[reason]);
	return true;
}

int ob_find_engine(struct ob_device *ob, u8 id, u32 features)
{
	int slot;

	for (slot = 0; slot < SHELL_ENGINES_WORDS; slot++) {
		u32 has = ob->engines[slot] >> SHELL_ENGINES_FEATURES_SHIFT;

		if ((ob->engines[slot] & SHELL_ENGINES_ID) == id &&
		    (has & features) == features)
			return slot;
	}
	return -ENODEV;
}

static irqreturn_t on_interrupt(int irq, void *data)
{
	struct ob_device *ob = data;

	if (!(ob_read(ob, SHELL_STATUS) & SHELL_STATUS_EVENT))
		return IRQ_NONE;
	ob_write(ob, SHELL_CONTROL, SHELL_CONTROL_ACKNOWLEDGE);
	/* The write is posted, and the line must fall before it is unmasked. */
	ob_read(ob, SHELL_STATUS);
	atomic64_inc(&ob->events[OB_INTERRUPTS]);
	complete(&ob->event);
	return IRQ_HANDLED;
}

static int identify(struct ob_device *ob)
{
	unsigned int slot, bits;
	bool has_rings;
	u32 config;

	if (ob_read(ob, SHELL_IDENTITY) != SHELL_MAGIC) {
		dev_err(ob->dev, "the FPGA holds no design of ours\n");
		return -ENODEV;
	}
	config = ob_read(ob, SHELL_CONFIG);
	if (!(config & SHELL_CONFIG_DMA) && !uio) {
		dev_err(ob->dev, "the design has no DMA\n");
		return -ENODEV;
	}
	for (slot = 0; slot < SHELL_ENGINES_WORDS; slot++)
		ob->engines[slot] = ob_read(ob, SHELL_ENGINES + 4 * slot);
	bits = (config & SHELL_CONFIG_ADDRESS_BITS) >>
	       SHELL_CONFIG_ADDRESS_BITS_SHIFT;
	ob->wide_addresses = bits > 32;
	ob->coherent = config & SHELL_CONFIG_COHERENT;
	has_rings = config & SHELL_CONFIG_RINGS;
	if (has_rings)
		bits = min(bits, SHELL_RING_ADDRESS_BITS);
	return dma_set_mask_and_coherent(ob->dev, DMA_BIT_MASK(bits))
		       ?: has_rings && !uio ? ob_rings_prepare(ob)
					    : 0;
}

static int prepare(struct ob_device *ob, int irq)
{
	int i, error;

	for (i = 0; i < SHELL_QUEUE_DEPTH; i++) {
		ob->pieces[i].bounce = (u8 *)devm_get_free_pages(
			ob->dev, GFP_KERNEL, get_order(OB_BOUNCE_BYTES));
		if (!ob->pieces[i].bounce)
			return -ENOMEM;
	}
	ob_write(ob, SHELL_INTERRUPT, 0);
	/* Its last user may have died with requests in flight. */
	error = ob_restart(ob, false);
	if (error || ob->polling || uio)
		return error;
	if (irq < 0) {
		dev_err(ob->dev, "there is no interrupt; use polling=1\n");
		return irq;
	}
	return devm_request_irq(ob->dev, irq, on_interrupt, IRQF_SHARED,
				OB_NAME, ob);
}

static int offer(struct ob_device *ob)
{
	int error = crypto_engine_start(ob->engine);

	ob_write(ob, SHELL_INTERRUPT, ob->polling ? 0 : SHELL_INTERRUPT_ENABLE);
	if (!error)
		error = ob_aes_register(ob);
	if (!error && !cipher_only)
		error = ob_gcm_register(ob);
	if (!error && !cipher_only)
		error = ob_hash_register(ob);
	return error;
}

int ob_probe(struct device *dev, void __iomem *registers, phys_addr_t address,
	     int irq)
{
	struct ob_device *ob = devm_kzalloc(dev, sizeof(*ob), GFP_KERNEL);
	int error;

	if (!ob)
		return -ENOMEM;
	ob->dev = dev;
	ob->registers = registers;
	ob->polling = polling;
	mutex_init(&ob->lock);
	init_completion(&ob->event);
	dev_set_drvdata(dev, ob);
	if (cmpxchg(&ob_the_device, NULL, ob))
		return -EBUSY;

	error = identify(ob);
	if (!error)
		error = prepare(ob, irq);
	if (!error) {
		ob->engine = ob_alloc_engine(dev, OB_QUEUE_LENGTH);
		error = ob->engine ? 0 : -ENOMEM;
	}
	if (error) {
		ob_the_device = NULL;
		return error;
	}
	error = uio ? ob_uio_register(ob, address, irq) : offer(ob);
	if (error)
		ob_remove(dev);
	return error;
}

void ob_remove(struct device *dev)
{
	struct ob_device *ob = dev_get_drvdata(dev);

	if (!uio) {
		ob_hash_unregister();
		ob_gcm_unregister();
		ob_aes_unregister(ob);
	}
	crypto_engine_exit(ob->engine);
	ob_write(ob, SHELL_INTERRUPT, 0);
	ob_restart(ob, true);
	ob_the_device = NULL;
}
