// Frames that a compiler will not write on request.

.macro function name
  .globl \name
  .type \name, @function
\name:
.endm

  .text

// void call_stepping(function, argument, uintptr_t *sp): calls function(argument) with a SIGTRAP
// after each instruction and a marked rbp, and stores the stack pointer that it calls with.
function call_stepping
  .cfi_startproc
  pushq %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  movq $0x5eed0, %rbp
  movq %rsp, (%rdx)
  movq %rdi, %rax
  movq %rsi, %rdi
  pushfq
  orq $0x100, (%rsp)
  popfq
  call *%rax
function call_stepping_return
  pushfq
  andq $~0x100, (%rsp)
  popfq
  popq %rbp
  .cfi_def_cfa_offset 8
  ret
  .cfi_endproc
function call_stepping_end

// Falls through padding into the next function, as glibc's __memset_chk does.
  .p2align 6
function falls_through
  .cfi_startproc
  xorl %eax, %eax
  .cfi_endproc
  .p2align 6
  .cfi_startproc
  incl %eax
  ret
  .cfi_endproc

// No unwind table: a function with a frame that calls a leaf with none.
function bare_leaf
  nop
  movl $1, %eax
  ret
function bare_caller
  pushq %rbp
  movq %rsp, %rbp
  call bare_leaf
  subq $16, %rsp  // uncovers the stale return address
  addq $8, %rsp
  nop
  leave
  ret

// Stands for a _start that has no unwind table.
function bare_entry
  xorl %ebp, %ebp
  call bare_leaf
function bare_entry_return
  hlt

  .section .note.GNU-stack, "", @progbits
