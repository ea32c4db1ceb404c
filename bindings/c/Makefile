# `make` builds libsamebits.so.0 and libsamebits.a into OUT, and `make install` copies them to PREFIX.
# BUILT=FOLDER takes what cargo has already built there.

PREFIX ?= /usr/local
OUT ?= build
CARGO ?= cargo
TARGET := $(or $(CARGO_TARGET_DIR),../../target)
FROM := $(or $(BUILT),$(TARGET)/release)
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' ../../Cargo.toml)
ROOT := $(DESTDIR)$(PREFIX)
# As in build.rs.
SONAME := libsamebits.so.0

.PHONY: all install clean

# `install` builds only if nothing is there, so that `sudo make install` needs no cargo.
all $(OUT)/libsamebits.a:
ifndef BUILT
	$(CARGO) build --release --locked --package samebits-c --target-dir "$(TARGET)"
endif
	install -D -m 755 "$(FROM)/libsamebits_c.so" "$(OUT)/$(SONAME)"
	ln -sf $(SONAME) "$(OUT)/libsamebits.so"
	install -D -m 644 "$(FROM)/libsamebits_c.a" "$(OUT)/libsamebits.a"

install: $(OUT)/libsamebits.a
	install -d "$(ROOT)/include" "$(ROOT)/lib/pkgconfig"
	install -m 644 include/libsamebits.h "$(ROOT)/include"
	install -m 755 "$(OUT)/$(SONAME)" "$(ROOT)/lib"
	ln -sf $(SONAME) "$(ROOT)/lib/libsamebits.so"
	install -m 644 "$(OUT)/libsamebits.a" "$(ROOT)/lib"
	sed 's|@PREFIX@|$(PREFIX)|; s|@VERSION@|$(VERSION)|' samebits.pc.in > "$(ROOT)/lib/pkgconfig/samebits.pc"

clean:
	rm -f "$(OUT)/$(SONAME)" "$(OUT)/libsamebits.so" "$(OUT)/libsamebits.a"
