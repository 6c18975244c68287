package ledger

// This is how a ledger lies in the cache. The golden files are testdata/*.hex here and cache/testdata.
//
// # Keys
//
// A key is the letter of its cache.Table, followed by raw bytes.
//
//	table      rest of the key                     value
//	Notes      note id                             codeRecord
//	Revisions  note id, revision id                codeRevision
//	Bodies     note id, body hash                  the body
//	Patches    note id, body hash                  codePatch
//	Entries    Seq, as 8 bytes big-endian          the log entry, in its exact bytes
//	Meta       "vault"                             the type meta, as JSON
//	Meta       "manifest"                          the last manifest.json that was taken in whole
//	Meta       "byline/", 14 hex digits            codeByline; the digits start the value's hash
//	Meta       "absent/", revision id in hex       why the store could not give the body
//	Meta       "dropped/", note name               codeDropped
//	Meta       "removed.1/", note name             codeRemoval
//	Meta       "shown/", note id in hex            codeIDs: the held tips that a person last saw
//
// # Values
//
// Each code function above lists the fields of its value in order. Nothing stands between or after them.
//
//	number    unsigned LEB128 of 64 bits, with a negative number in two's complement
//	id, hash  16 or 32 raw bytes, all zero for none
//	text      a number, then that many bytes
//	list      a number, then that many items
//	time      a number of Unix milliseconds, or 0 for none
//	flags     a number with one bit for each flag, from the lowest up
//
// # Patches
//
// A text of 16 KiB or more may be in Patches instead of Bodies, and is never in both. A patch gives the hash
// of its base, which is a text of the same note in Bodies. Each of its edits replaces the base's bytes from
// Start up to End with New.
//
// Only a cache of format 2 has this table, and a cache takes on that format with its first patch. The first
// release then refuses it with "upgrade ohmem" and leaves it alone. Nothing converts the texts that were
// stored whole before: they stay so until gc expires them.
//
// # Fields whose types do not explain them
//
//   - Order and Seq are both drawn from the counter meta.Order. A revision that only a purge names has Order 0.
//   - A revision's flags hold the number of its byline from the ninth bit up, or 0 if it has none.
//   - A baseline's Mtime and Ctime are in nanoseconds, and its Mode is an fs.FileMode.
//   - A baseline's Stale is all ones if its writer had read a half-written save.
//   - An intent's Staged is a file named .ohmem-ID in the memory directory.
//   - If the directory's Placement or Born differs from the stored one, the baselines are dropped.
//   - The first release drops meta.Bylines when it writes, which is how recoverBylines knows to run.
//
// # Files
//
// Package cache keeps these beside badger's own files:
//
//	cache/FORMAT            the format, 1 or 2, and a newline
//	cache/VERIFIED          the tables whose checksums passed in this hour; remove it to check them all
//	cache/DAMAGED           why the cache cannot be trusted; the next start sets it aside
//	cache.damaged, .2, ...  the caches that were set aside
//	cache.lock              locked with flock while the cache is open
//	cache.new, cache.old    a rewrite that erases removed text; cache.new is whole once cache.old exists
