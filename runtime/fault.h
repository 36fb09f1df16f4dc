/* Says what kind of crash a run ends in, where, and in whose memory. src/exec/harness/decode-fault.ts reads it. */
#ifndef HOLDFAST_FAULT_H
#define HOLDFAST_FAULT_H

/* Call this as the run ends, with the crash still on the stack. */
void holdfast_report_crash(void);

#endif
