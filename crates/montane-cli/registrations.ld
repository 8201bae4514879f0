/* Each builtin writes to its registration at start-up. Side by side they dirty a few pages, and not all of .data. */
SECTIONS { .data.registrations : { *(.data.*__INVENTORY*) } } INSERT AFTER .data;
/* The same for the code that registers them, which would otherwise map in all of the type checker. */
SECTIONS { .text.registrations : { *(.text.startup .text.startup.*) } } INSERT BEFORE .text;
