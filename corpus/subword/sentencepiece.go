package subword

import (
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field numbers and values of sentencepiece_model.proto.
const (
	modelPiece, modelTrainer, modelNormalizer = 1, 2, 3
	pieceText, pieceScore, pieceType          = 1, 2, 3
	trainerAlgorithm                          = 3
	normalizerCharmap                         = 2

	unigramAlgorithm         = 1
	unknownType, controlType = 2, 3
)

// sentencePieceModel is the part of a SentencePiece file that transformers uses.
type sentencePieceModel struct {
	pieces    []scoredPiece
	specials  []string // the control pieces and the unknown one
	algorithm uint64
	charmap   []byte
}

func parseSentencePiece(data []byte) (sentencePieceModel, error) {
	m := sentencePieceModel{algorithm: unigramAlgorithm}
	hasNormalizer := false
	err := eachField(data, func(f protoField) error {
		switch f.number {
		case modelPiece:
			return m.addPiece(f.bytes)
		case modelTrainer:
			return eachField(f.bytes, func(f protoField) error {
				if f.number == trainerAlgorithm {
					m.algorithm = f.scalar
				}
				return nil
			})
		case modelNormalizer:
			hasNormalizer = true
			return eachField(f.bytes, func(f protoField) error {
				if f.number == normalizerCharmap {
					m.charmap = f.bytes
				}
				return nil
			})
		default:
			return nil
		}
	})
	// The normalizer follows the pieces, so a file that was cut between two fields lacks it.
	if err == nil && (!hasNormalizer || len(m.pieces) < fairseqReserved) {
		err = errors.New("it ends too soon")
	}
	return m, err
}

func (m *sentencePieceModel) addPiece(data []byte) error {
	var piece scoredPiece
	isSpecial := false
	err := eachField(data, func(f protoField) error {
		switch f.number {
		case pieceText:
			piece.Text = string(f.bytes)
		case pieceScore:
			piece.Score = float64(math.Float32frombits(uint32(f.scalar)))
		case pieceType:
			isSpecial = f.scalar == unknownType || f.scalar == controlType
		default:
		}
		return nil
	})
	if err != nil {
		return err
	}
	if piece.Text == "" || !utf8.ValidString(piece.Text) || math.IsNaN(piece.Score) || math.IsInf(piece.Score, 0) {
		return fmt.Errorf("piece %d has no valid text and score", len(m.pieces))
	}
	m.pieces = append(m.pieces, piece)
	if isSpecial {
		m.specials = append(m.specials, piece.Text)
	}
	return nil
}

// protoField is a field of a protobuf message. Its wire type decides which of the values is set.
type protoField struct {
	number protowire.Number
	scalar uint64
	bytes  []byte
}

func eachField(message []byte, visit func(protoField) error) error {
	for len(message) > 0 {
		number, kind, length := protowire.ConsumeField(message)
		if length < 0 {
			return fmt.Errorf("it is not a SentencePiece model (%w)", protowire.ParseError(length))
		}
		_, _, tagLength := protowire.ConsumeTag(message)
		field, value := protoField{number: number}, message[tagLength:length]
		switch kind {
		case protowire.VarintType:
			field.scalar, _ = protowire.ConsumeVarint(value)
		case protowire.Fixed32Type:
			bits, _ := protowire.ConsumeFixed32(value)
			field.scalar = uint64(bits)
		case protowire.BytesType:
			field.bytes, _ = protowire.ConsumeBytes(value)
		default:
		}
		if err := visit(field); err != nil {
			return err
		}
		message = message[length:]
	}
	return nil
}
