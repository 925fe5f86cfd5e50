/* A mapped file that another program cuts short, or whose disk fails, is a bus error to its reader.
 */
#ifndef SCREE_CLI_JOB_LOST_FILE_H
#define SCREE_CLI_JOB_LOST_FILE_H

/* From now on that ends the program with EXIT_SYSTEM, and a message that names the file. */
void exit_on_lost_file(void);

#endif
