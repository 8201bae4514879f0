/* Each builtin writes to its registration at start-up. Side by side they dirty a few pages, and not all of .data. */
SECTIONS { .data.registrations : { *(.data.*__INVENTORY*) } } INSERT AFTER .data;
