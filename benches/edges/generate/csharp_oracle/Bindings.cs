using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace CSharpOracle;

/// <summary>Roslyn's bindings, less those that it might make otherwise if it had the missing packages.</summary>
sealed class Bindings(SemanticModel model)
{
    /// <summary>The method or constructor that a call binds to, or null if that is not certain.</summary>
    public IMethodSymbol? Callee(SyntaxNode call) =>
        model.GetSymbolInfo(call) is { Symbol: IMethodSymbol method, CandidateReason: CandidateReason.None }
        && !IsGuessedOverload(call)
            ? method
            : null;

    /// <summary>
    /// Roslyn cannot tell what a missing type converts to, yet it may still pick an overload. That does not matter for
    /// a constructor, whose target is the class, nor among methods that are all external.
    /// </summary>
    bool IsGuessedOverload(SyntaxNode node) =>
        node is InvocationExpressionSyntax call
        && call.ArgumentList.Arguments.Any(argument => HasDoubtfulConversion(argument.Expression))
        && model.GetMemberGroup(call.Expression) is { Length: > 1 } overloads
        && overloads.Any(overload => !overload.DeclaringSyntaxReferences.IsEmpty);

    bool HasDoubtfulConversion(ExpressionSyntax argument)
    {
        var types = model.GetTypeInfo(argument);
        var isUnconverted = SymbolEqualityComparer.Default.Equals(types.Type, types.ConvertedType);
        return IsMissing(types.Type) || (!isUnconverted && HasMissingBase(types.Type));
    }

    static bool IsMissing(ITypeSymbol? type) => type switch
    {
        IErrorTypeSymbol => true,
        IArrayTypeSymbol array => IsMissing(array.ElementType),
        INamedTypeSymbol named => named.TypeArguments.Any(IsMissing),
        _ => false,
    };

    static bool HasMissingBase(ITypeSymbol? type) =>
        type is not null && (IsMissing(type) || type.AllInterfaces.Any(IsMissing) || HasMissingBase(type.BaseType));
}
