.PHONY: check-zones zones-update

# Compares every zone with Python's zoneinfo around each change of its clock. The two must have the same release of the data.
check-zones: python-peers
	@mkdir -p build
	$(PYTHON) internal/zones/testdata/generate.py --all > build/zoneinfo.txt
	go test ./internal/zones -count=1 -run TestZonesAgreeWithPython -zoneinfo $(CURDIR)/build/zoneinfo.txt

# Takes the release of the time zone database that the Python peers have.
zones-update: python-peers
	$(PYTHON) internal/zones/update.py
	$(PYTHON) internal/zones/testdata/generate.py > internal/zones/testdata/zoneinfo.txt
