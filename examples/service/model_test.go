package main

import (
	"bytes"
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
)

func TestBundledModelPredictsWhatLightGBMDid(t *testing.T) {
	s, err := newService(t.Context(), "pipeline.json")
	if err != nil {
		t.Fatal(err)
	}
	defer s.close(t.Context())
	answers, err := os.ReadFile("answers.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	response := httptest.NewRecorder()
	s.routes().ServeHTTP(response, httptest.NewRequest(http.MethodPost, "/transform", bytes.NewReader(answers)))

	var served []struct {
		Prediction    int
		Probabilities []float64
	}
	lines := bytes.Split(bytes.TrimSpace(answers), []byte("\n"))
	if err := json.Unmarshal(response.Body.Bytes(), &served); err != nil || len(served) != len(lines) {
		t.Fatalf("%v: %s", err, response.Body)
	}
	for i, line := range lines {
		var want struct {
			Prediction  int
			Probability float64
		}
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatal(err)
		}
		if served[i].Prediction != want.Prediction || math.Abs(served[i].Probabilities[1]-want.Probability) > 1e-12 {
			t.Errorf("%s gives %v", line, served[i])
		}
	}
}
