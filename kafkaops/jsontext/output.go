package jsontext

// Fault is a constant error in binary data.
type Fault string

func (f Fault) Error() string { return string(f) }

// ErrTooDeep says that a value would nest beyond MaxDepth.
const ErrTooDeep = Fault("nested too deeply")

// Output collects the JSON of a binary message. One walk serves for building and
// for checking, so that both fail on the same messages.
type Output struct {
	JSON  []byte
	Quiet bool  // check without writing
	Err   error // the first error sticks, and ends every loop
}

// Fail records err, unless there already is one.
func (o *Output) Fail(err error) {
	if o.Err == nil {
		o.Err = err
	}
}

// Put appends text that is already JSON.
func (o *Output) Put(text string) {
	if !o.Quiet {
		o.JSON = append(o.JSON, text...)
	}
}

// PutByte appends a bracket or a separator.
func (o *Output) PutByte(c byte) {
	if !o.Quiet {
		o.JSON = append(o.JSON, c)
	}
}

// End closes an object or array whose every item was followed by a comma.
func (o *Output) End(bracket byte) {
	if !o.Quiet {
		o.JSON = Close(o.JSON, bracket)
	}
}
