// SPDX-License-Identifier: GPL-2.0
/*
 * Hands the device to the user-space driver, with memory whose address is the
 * one that the device must use. Behind an IOMMU only the kernel can give that.
 */
#include <linux/interrupt.h>
#include <linux/mm.h>
#include <linux/uio_driver.h>

#include "offloadbench.h"

#if IS_ENABLED(CONFIG_UIO)

#define REGISTER_BYTES (SHELL_ENGINES_WORDS * SHELL_WINDOW_BYTES)
#define MEMORY_BYTES SZ_2M

struct ob_uio {
	struct uio_info info;
	struct ob_device *ob;
	void *memory;
	dma_addr_t address;
};

static struct ob_uio *uio_of(struct uio_info *info)
{
	return container_of(info, struct ob_uio, info);
}

/* Masks the line until it is asked for again, as uio_pdrv_genirq does. */
static irqreturn_t on_interrupt(int irq, struct uio_info *info)
{
	struct ob_device *ob = uio_of(info)->ob;

	if (!(ob_read(ob, SHELL_STATUS) & SHELL_STATUS_EVENT) ||
	    !ob_read(ob, SHELL_INTERRUPT))
		return IRQ_NONE;
	ob_write(ob, SHELL_INTERRUPT, 0);
	ob_read(ob, SHELL_INTERRUPT);
	return IRQ_HANDLED;
}

static int set_interrupt(struct uio_info *info, s32 on)
{
	ob_write(uio_of(info)->ob, SHELL_INTERRUPT,
		 on ? SHELL_INTERRUPT_ENABLE : 0);
	return 0;
}

/* UIO has checked the length, and gives the map's number as the offset. */
static int map(struct uio_info *info, struct vm_area_struct *area)
{
	struct ob_uio *uio = uio_of(info);

	if (!area->vm_pgoff) {
		area->vm_page_prot = pgprot_noncached(area->vm_page_prot);
		return vm_iomap_memory(area, info->mem[0].addr, REGISTER_BYTES);
	}
	area->vm_pgoff = 0;
	if (uio->ob->coherent)
		return remap_pfn_range(
			area, area->vm_start, PHYS_PFN(uio->address),
			area->vm_end - area->vm_start, area->vm_page_prot);
	return dma_mmap_coherent(uio->ob->dev, area, uio->memory, uio->address,
				 MEMORY_BYTES);
}

/* A Zynq's coherent port needs ordinary pages, and has no IOMMU before it. */
static void allocate(struct ob_uio *uio)
{
	struct device *dev = uio->ob->dev;

	if (!uio->ob->coherent) {
		uio->memory = dmam_alloc_coherent(dev, MEMORY_BYTES,
						  &uio->address, GFP_KERNEL);
		return;
	}
	uio->memory = (void *)devm_get_free_pages(dev, GFP_KERNEL | __GFP_ZERO,
						  get_order(MEMORY_BYTES));
	uio->address = virt_to_phys(uio->memory);
}

/* The memory is freed after ob_remove(), which stops the DMA. */
int ob_uio_register(struct ob_device *ob, phys_addr_t registers, int irq)
{
	struct ob_uio *uio = devm_kzalloc(ob->dev, sizeof(*uio), GFP_KERNEL);

	if (!uio)
		return -ENOMEM;
	uio->ob = ob;
	allocate(uio);
	if (!uio->memory)
		return -ENOMEM;
	uio->info.name = OB_NAME;
	uio->info.version = "1";
	uio->info.mem[0].addr = registers;
	uio->info.mem[0].size = REGISTER_BYTES;
	uio->info.mem[1].name =
		IS_ENABLED(CONFIG_X86) || ob->coherent ? "cached" : "uncached";
	uio->info.mem[1].addr = uio->address;
	uio->info.mem[1].size = MEMORY_BYTES;
	uio->info.mmap = map;
	uio->info.irq = irq > 0 ? irq : UIO_IRQ_NONE;
	uio->info.irq_flags = IRQF_SHARED;
	uio->info.handler = on_interrupt;
	uio->info.irqcontrol = set_interrupt;
	return devm_uio_register_device(ob->dev, &uio->info);
}

#else

int ob_uio_register(struct ob_device *ob, phys_addr_t registers, int irq)
{
	dev_err(ob->dev, "uio=1 needs a kernel with CONFIG_UIO\n");
	return -EOPNOTSUPP;
}

#endif
