"""Setting a space up, and finding out what is wrong with one."""
