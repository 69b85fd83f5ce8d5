# The smallest installer: one boot sector, for a BIOS. From a CD it shows blue, waits for a key,
# copies itself to the first disk and shows red. From that disk it shows green.
	.code16
	.equ BLUE, 1
	.equ GREEN, 2
	.equ RED, 4
	.equ FIRST_DISK, 0x80

	xor %ax, %ax
	mov %ax, %ss
	mov $0x7c00, %sp
	mov $GREEN, %bl
	cmp $FIRST_DISK, %dl
	je finish

	mov $BLUE, %bl
	call paint
	xor %ax, %ax		# wait for a key
	int $0x16

	xor %ax, %ax		# write one sector, from 0:7c00
	mov %ax, %es
	mov $0x7c00, %bx
	mov $0x0301, %ax
	mov $1, %cx
	mov $FIRST_DISK, %dx
	int $0x13
	mov $RED, %bl

finish:	call paint
halt:	hlt
	jmp halt

# Fills a screen of 320 by 200 with the colour in %bl.
paint:	mov $0x0013, %ax
	int $0x10
	mov $0xa000, %ax
	mov %ax, %es
	xor %di, %di
	mov $320 * 200, %cx
	mov %bl, %al
	cld
	rep stosb
	ret

	.org 510
	.word 0xaa55
	.org 2048
