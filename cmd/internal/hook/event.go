package hook

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"
)

const (
	// eventWait is how long an agent may take to send its event.
	eventWait = 2 * time.Second
	// maxEvent is how many bytes of an event are looked at.
	maxEvent = 16 << 20
)

// An Event is what ohmem uses of a hook's input. Every field is untrusted, and may be empty.
type Event struct {
	Name    EventName
	Session string
	Source  string // why a session starts
	Prompt  string
	// Transcript is the file in which the agent keeps the conversation.
	Transcript string
}

// ReadEvent reads an event without waiting for the end of the input, which it leaves open. With an
// error it returns the fields that came before the fault.
func ReadEvent(in io.Reader) (Event, error) {
	type outcome struct {
		event Event
		err   error
	}
	decoded, drained := make(chan outcome, 1), make(chan struct{})
	go func() {
		defer close(drained)
		event, err := decode(json.NewDecoder(io.LimitReader(in, maxEvent)))
		decoded <- outcome{event, err}
		if err != nil {
			_, _ = io.Copy(io.Discard, in) // an agent that is still writing must not meet a closed pipe
		}
	}()
	select {
	case <-drained:
	case <-time.After(eventWait):
	}
	select {
	case o := <-decoded:
		return o.event, o.err
	default:
		return Event{}, fmt.Errorf("it did not come within %v", eventWait)
	}
}

// decode goes field by field, so that a prompt that is too long does not cost the fields before it.
func decode(d *json.Decoder) (e Event, err error) {
	if first, _ := d.Token(); first != json.Delim('{') {
		return e, errors.New("it is not a JSON object")
	}
	for d.More() {
		key, err := d.Token()
		if err != nil {
			return e, err
		}
		switch key {
		case "hook_event_name":
			err = d.Decode(&e.Name)
		case "session_id":
			err = d.Decode(&e.Session)
		case "source":
			err = d.Decode(&e.Source)
		case "prompt":
			err = d.Decode(&e.Prompt)
		case "transcript_path":
			err = d.Decode(&e.Transcript)
		default:
			err = d.Decode(new(json.RawMessage))
		}
		if err != nil {
			return e, err
		}
	}
	_, err = d.Token()
	return e, err
}
